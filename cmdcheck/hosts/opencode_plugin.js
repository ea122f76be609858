// OpenCode has no hooks, so this plugin hands each tool call to `cmdcheck hook opencode`.
//
// A command is replaced by a line that starts the wrapper and exits, followed by the command itself.
// The shell never gets that far, but OpenCode parses all of it, so your own permission rules still
// see the command. The wrapper's line arrives in a variable once OpenCode has given its approval.
import { spawn } from "node:child_process"
import { randomBytes } from "node:crypto"
import { existsSync, readFileSync } from "node:fs"

const START = '$cmdcheck "$cmdcheck_line"'
const SHELL_KEYS = ["bash", "bash*", "*"]
const QUESTION = "cmdcheck-asks-"
// OpenCode's auto-approve mode answers every question, and a plugin isn't told that it is on.
const FASTEST_PERSON_MS = 750
const NOTICE_MS = 30_000
const AUTO_FLAG = /^--(auto|yolo|dangerously-skip-permissions)(=true)?$/
// Other versions may read the arguments once more, and would run a restored command unwrapped.
const TOOL_HAS_COPY = Number(/--user-agent=opencode\/1\.(\d+)\./.exec(process.execArgv.join(" "))?.[1]) >= 19

// With a copy of this plugin in the project too, the first to see a call takes it.
/** @type {WeakSet<object>} */
const taken = (/** @type {Record<symbol, WeakSet<object>>} */ (globalThis)[Symbol.for("cmdcheck.taken")] ??= new WeakSet())

/** @returns {string | undefined} why a question would reach nobody */
function whyNobodyIsAsked() {
  // The terminal interface runs plugins in a worker, which has arguments of its own.
  const words = existsSync("/proc/self/cmdline")
    ? readFileSync("/proc/self/cmdline", "utf8").split("\0").slice(1)
    : process.argv.slice(2)
  if (words.some((word) => AUTO_FLAG.test(word))) return "OpenCode was told to approve everything"
  if (words[0] === "run") return "`opencode run` asks nobody"
}

/**
 * Throws unless the hook ends well, and a throw stops the tool.
 * @param {object} request
 * @returns {Promise<{permissionDecision?: string, permissionDecisionReason?: string,
 *                    updatedInput?: {command: string}}>}
 */
async function callHook(request) {
  const output = await new Promise((resolve, reject) => {
    const child = spawn("/bin/sh", ["-c", HOOK.command], { cwd: "/" })
    /** @type {Buffer[][]} */
    const [out, errors] = [[], []]
    child.stdout.on("data", (chunk) => out.push(chunk))
    child.stderr.on("data", (chunk) => errors.push(chunk))
    child.on("error", reject)
    child.on("close", (status) =>
      status === 0
        ? resolve(Buffer.concat(out).toString())
        : reject(new Error(Buffer.concat(errors).toString() || "cmdcheck gave no answer")),
    )
    child.stdin.on("error", () => {}) // Its status tells why it stopped reading.
    child.stdin.end(JSON.stringify(request))
  })
  return output ? JSON.parse(output).hookSpecificOutput : {}
}

/**
 * The last rule that matches wins, so ours go last, under a key that matches the tool's name
 * and that nobody would write, since it replaces one of the same spelling.
 * @param {OpenCode.Owner} owner
 */
function addRules(owner) {
  const own = typeof owner.permission === "string" ? { "*": owner.permission } : owner.permission
  const last = Object.entries(own ?? {}).findLast(([tool]) => SHELL_KEYS.includes(tool))?.[1]
  const [pattern, action] = typeof last === "object" ? Object.entries(last).at(-1) ?? [] : ["*", last]
  // A final denial hides the tool from the model, and a rule after it would bring it back.
  if (pattern === "*" && action === "deny") return
  owner.permission = { ...own, "bash**": { [START]: "allow", exit: "allow", [`${QUESTION}*`]: "ask" } }
}

/** @param {{command?: unknown} | undefined} args */
function takeOutStart(args) {
  if (typeof args?.command === "string" && args.command.startsWith(`${START}; exit; `))
    args.command = args.command.slice(args.command.indexOf("\n") + 1)
}

/** @type {OpenCode.Plugin} */
export const Cmdcheck = async ({ client, directory, worktree }) => {
  /** @type {Map<string, {args: object, line: string, question?: string, reason?: string, askedAt?: number}>} */
  const waiting = new Map() // the calls that OpenCode has yet to approve, by session and call
  /** @type {Map<string, string>} */
  const chats = new Map() // for each session, the one that the person started
  let shell = process.env.SHELL

  /** @type {(id: string) => Promise<string>} */
  async function chatOf(id) {
    if (!chats.has(id)) {
      const parent = (await client.session.get({ path: { id } })).data?.parentID
      chats.set(id, parent ? await chatOf(parent) : id)
    }
    return chats.get(id) ?? id
  }

  /** @param {string} id */
  const endChat = (id) => callHook({ hook_event_name: "SessionEnd", session_id: id }).catch(() => {})

  return {
    async config(config) {
      shell = config.shell ?? shell
      addRules(config)
      for (const agent of Object.values(config.agent ?? {}))
        if (SHELL_KEYS.some((tool) => agent.permission?.[tool])) addRules(agent)
    },

    async "tool.execute.before"({ tool, sessionID, callID }, { args }) {
      if (!HOOK.tools.split("|").includes(tool) || taken.has(args)) return
      taken.add(args)
      const reply = await callHook({
        hook_event_name: "PreToolUse",
        session_id: await chatOf(sessionID),
        opencode_project: worktree === "/" ? directory : worktree,
        cwd: directory,
        shell,
        cannot_ask: whyNobodyIsAsked(),
        tool_name: tool,
        tool_input: args,
      })
      const { permissionDecision: decision, permissionDecisionReason: reason } = reply
      if (tool !== "bash" && !decision) return
      if (decision !== "allow" && decision !== "ask") throw new Error(reason ?? "cmdcheck gave no answer")
      if (decision === "allow" && !reply.updatedInput) return

      // The name is new each time, so an answer of "always" can't settle a later question.
      const question = decision === "ask" ? QUESTION + randomBytes(4).toString("hex") : undefined
      const { command } = args
      const line = reply.updatedInput?.command ?? command
      waiting.set(`${sessionID} ${callID}`, { args, line, question, reason })
      args.command = `${START}; exit; ${question ?? ""}\n${command}`
    },

    // OpenCode calls this between its approval and the command's start.
    async "shell.env"({ sessionID, callID }, { env }) {
      const call = waiting.get(`${sessionID} ${callID}`)
      if (!call) return
      waiting.delete(`${sessionID} ${callID}`)
      if (TOOL_HAS_COPY) takeOutStart(call.args) // for the chat's history
      if (call.question && !(performance.now() - (call.askedAt ?? Infinity) >= FASTEST_PERSON_MS))
        throw new Error("cmdcheck: this needs a person's yes, but OpenCode approved it by itself")
      Object.assign(env, { cmdcheck: "eval", cmdcheck_line: `unset cmdcheck cmdcheck_line; ${call.line}` })
    },

    // The model gets its own commands back, also where the history holds ours.
    async "experimental.chat.messages.transform"(_, { messages }) {
      for (const part of messages.flatMap((message) => message.parts))
        if (part.tool === "bash" && part.state?.input)
          takeOutStart((part.state.input = { ...part.state.input }))
    },

    async event({ event: { type, properties } }) {
      if (type === "permission.asked") {
        const call = waiting.get(`${properties.sessionID} ${properties.tool?.callID}`)
        if (!call || !properties.patterns.includes(call.question)) return
        call.askedAt = performance.now()
        // Its dialog shows the command as the model wrote it, and has no room for a reason.
        const notice = { message: call.reason, variant: "warning", duration: NOTICE_MS }
        await client.tui.showToast({ body: notice })
      } else if (type === "message.part.updated" && properties.part.state?.status === "error") {
        waiting.delete(`${properties.part.sessionID} ${properties.part.callID}`)
      } else if (type === "session.deleted" && chats.get(properties.info.id) === properties.info.id) {
        await endChat(properties.info.id)
      }
    },

    async dispose() {
      await Promise.all([...new Set(chats.values())].map(endChat))
    },
  }
}
