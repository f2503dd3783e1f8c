// Lets the unit tests run in a checkout that has not been built.
export { generateChunks as setup } from '../../scripts/generated-chunks.js';
