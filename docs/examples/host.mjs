// A small agent host in Node. docs/guides/embedding.md walks through its twin in Python.
//
// Type what an agent would send, one command a line, with its explanation after ` ## `.
// `/serve COMMAND` starts a server, `/ps` lists what runs, `/stop` ends it, and `/undo` takes back
// the last change. Options, such as `--mode auto`, are passed on to cmdcheck run.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createInterface } from "node:readline";

/**
 * @typedef {{answer: string, label: string}} Choice
 * @typedef {{id: number, title: string, text: string, choices: Choice[]}} Question
 * @typedef {{outcome: string, exit: number | null, reason: string}} Result
 */

/** One conversation. Its commands share a sandbox, a working folder and their variables. */
class Chat {
  /**
   * @param {(question: Question) => Promise<string>} card
   * @param {string[]} flags
   */
  constructor(card, flags) {
    this.id = randomUUID();
    this.card = card;
    this.flags = flags;
  }

  /**
   * Runs a command to its end.
   * @param {string} command
   * @param {string} explanation
   * @param {string[]} flags
   * @returns {Promise<Result>}
   */
  async run(command, explanation = "", flags = []) {
    // Node's "pipe" is a socket, so descriptor 3 carries both directions.
    const child = spawn(
      "cmdcheck",
      ["run", ...this.flags, ...flags, "--chat", this.id, "--session", this.id,
       "--ask-fd", "3", "--explanation", explanation, "-c", command],
      { stdio: ["ignore", "inherit", "inherit", "pipe"] },
    );
    const exited = once(child, "exit");
    const channel = /** @type {import("node:net").Socket} */ (child.stdio[3]);
    let result = { outcome: "lost", reason: "cmdcheck ended without a result" };
    // Lines are taken as they come: the command may end while a card is still open.
    const lines = createInterface({ input: channel }).on("error", () => {});
    let cards = Promise.resolve();
    lines.on("line", (line) => {
      const message = JSON.parse(line);
      if (message.kind === "result") result = message;
      if (!message.choices) return;
      cards = cards.then(async () => {
        const answer = await this.card(message);
        if (channel.writable) channel.write(JSON.stringify({ id: message.id, answer }) + "\n");
      });
    });
    await new Promise((closed) => channel.on("error", () => {}).on("close", closed));
    await cards;
    return { ...result, exit: (await exited)[0] };
  }

  /**
   * The & leaves it running in the chat's sandbox, and --server publishes its port.
   * @param {string} command
   * @param {string} explanation
   */
  serve(command, explanation = "") {
    return this.run(`{ ${command}\n} &`, explanation, ["--server"]);
  }

  /** @returns {{ports: number[]}[]} */
  servers() {
    const listing = execFileSync("cmdcheck", ["ps", "--json", "--chat", this.id]);
    return JSON.parse(listing.toString()).commands;
  }

  stop() {
    cmdcheck("stop", "--chat", this.id);
  }

  undo() {
    cmdcheck("undo", "--yes");
  }

  /** Ends the chat's servers, and drops its temporary files and its answers. */
  end() {
    cmdcheck("rules", "end-chat", this.id);
  }
}

/** @param {string[]} words */
function cmdcheck(...words) {
  spawnSync("cmdcheck", words, { stdio: ["ignore", "inherit", "inherit"] });
}

const typed = createInterface({ input: process.stdin })[Symbol.asyncIterator]();

/**
 * `title`, `text` and the labels are already escaped. Whatever isn't offered is a no.
 * @param {Question} question
 */
async function showCard(question) {
  console.log(`== ${question.title}\n${question.text}`);
  for (const { answer, label } of question.choices) console.log(`  ${answer.padEnd(7)} ${label}`);
  console.log("answer?");
  const answer = (await typed.next()).value?.trim();
  return question.choices.some((choice) => choice.answer === answer) ? answer : "no";
}

const chat = new Chat(showCard, process.argv.slice(2));
try {
  for (let line; !(line = await typed.next()).done; ) {
    const [command, explanation] = line.value.trim().split(/ ## (.*)/);
    if (command === "/ps") {
      for (const { ports } of chat.servers()) console.log(`[running, ports [${ports}]]`);
    } else if (command === "/stop") {
      chat.stop();
    } else if (command === "/undo") {
      chat.undo();
    } else if (command) {
      const result = command.startsWith("/serve ")
        ? await chat.serve(command.slice("/serve ".length), explanation)
        : await chat.run(command, explanation);
      console.log(`[${result.outcome}, exit ${result.exit}]`);
    }
  }
} finally {
  chat.end();
}
