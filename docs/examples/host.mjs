// A host in Node: keeps one `cmdcheck --batch` running, and asks it about each argument.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

const child = spawn("cmdcheck", ["--mode", "smart", "--batch"], { stdio: ["pipe", "pipe", "inherit"] });
const answers = createInterface({ input: child.stdout })[Symbol.asyncIterator]();

/**
 * Answers come in the order of the questions.
 * @param {string} command
 * @returns {Promise<{decision: string}>}
 */
async function check(command) {
  child.stdin.write(JSON.stringify({ command }) + "\n");
  const { value, done } = await answers.next();
  if (done) throw new Error("cmdcheck has gone: no answer is never an approval");
  return JSON.parse(value);
}

for (const command of process.argv.slice(2)) {
  console.log(`${(await check(command)).decision}: ${command}`);
}
child.stdin.end();
