# From the root of the repository: docker build -f temporal-config/deploy/Dockerfile .
# The Temporal SDK's native part needs glibc, so this cannot be Alpine.
FROM node:20-bookworm-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN node scripts/build.js && npm prune --omit=dev --ignore-scripts

FROM node:20-bookworm-slim
# The SDK's native part reads the system's roots, not Node's.
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates && rm -rf /var/lib/apt/lists/*
WORKDIR /app
COPY --from=build /app/package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
RUN ln -s /app/dist/cli/main.js /usr/local/bin/neverlost && install -d -o node -m 700 /data
USER node
ENV NODE_ENV=production NEVERLOST_HOST=0.0.0.0 NEVERLOST_DATA_DIR=/data NEVERLOST_STATUS_PORT=8080
EXPOSE 8080 7244
ENTRYPOINT ["neverlost"]
CMD ["start"]
