import { type EmbeddedServer, type EmbeddedServerOptions, startEmbeddedServer } from './embedded-server';

export interface SupervisedServer extends Pick<EmbeddedServer, 'address' | 'uiUrl' | 'stop'> {
  /** Resolves if the server died and would not start again. */
  failed: Promise<Error>;
}

/** An embedded server that is started again whenever it dies. */
export async function startSupervisedServer(options: EmbeddedServerOptions): Promise<SupervisedServer> {
  let current = startEmbeddedServer(options);
  let stopping = false;
  const { address, uiUrl } = await current;

  async function restartOnExit(): Promise<void> {
    for (;;) {
      const reason = await (await current).exited;
      if (stopping) return;
      options.log.error({ reason }, 'The embedded Temporal server died: starting it again');
      current = startEmbeddedServer(options);
    }
  }

  return {
    address,
    uiUrl,
    failed: new Promise((resolve) => void restartOnExit().catch(resolve)),
    async stop() {
      stopping = true;
      const server = await current.catch(() => undefined);
      await server?.stop();
    },
  };
}
