import { runThroughHub } from "./commands/suite.mjs";

await runThroughHub("extension");
