apiVersion: batch/v1
kind: CronJob
metadata:
  name: settle
  namespace: billing
  labels:
    team: payments
spec:
  schedule: '0 2 * * *'
  timeZone: America/New_York
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 300
  suspend: true
  jobTemplate:
    spec:
      backoffLimit: 2
      template:
        spec:
          restartPolicy: Never
          containers:
            - name: settle
              image: example/settle:1.4
              command: [settle]
              args: ['--shop=$(SHOP)', '$$(SHOP)', '$(date)']
              env:
                - name: SHOP
                  value: café
                - name: TOKEN
                  valueFrom:
                    secretKeyRef: { name: billing, key: token }
              resources:
                limits: { memory: 1Gi }
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: sweep
spec:
  schedule: '@hourly'
  jobTemplate:
    spec:
      template:
        spec:
          containers:
            - name: sweep
              command: [sweep]
