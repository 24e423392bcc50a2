const { TestEnvironment } = require('jest-environment-node');

/** Adds the product's logs to a failure, and stops whatever a test file left running. */
module.exports = class extends TestEnvironment {
  async handleTestEvent(event) {
    if (event.name === 'test_done' && event.test.errors.length > 0) {
      const logs = this.global.logsSince(event.test.startedAt);
      if (logs)
        event.test.errors.push(Object.assign(new Error(), { stack: `Logs during this test:\n${logs}` }));
    }
    if (event.name === 'run_finish') await this.global.stopLeftovers();
  }
};
