module.exports = () => globalThis.closeSharedStack?.();
