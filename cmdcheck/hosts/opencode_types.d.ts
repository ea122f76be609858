// What opencode_plugin.js uses of OpenCode, for `make lint`.

/** `cmdcheck install` adds this to the plugin. */
declare const HOOK: { command: string; tools: string }

declare namespace OpenCode {
  type Permissions = Record<string, string | Record<string, string>>
  type Owner = { permission?: string | Permissions }
  type Config = Owner & { shell?: string; agent?: Record<string, { permission?: Permissions }> }
  type Call = { sessionID: string; callID: string }
  type Arguments = { command: string }
  type Part = Call & { tool?: string; state?: { status?: string; input?: Partial<Arguments> } }

  type Event =
    | { type: "permission.asked"; properties: { sessionID: string; patterns: unknown[]; tool?: { callID: string } } }
    | { type: "message.part.updated"; properties: { part: Part } }
    | { type: "session.deleted"; properties: { info: { id: string } } }

  interface Client {
    session: { get(request: { path: { id: string } }): Promise<{ data?: { parentID?: string } }> }
    tui: { showToast(request: { body: { message?: string; variant: string; duration: number } }): Promise<unknown> }
  }

  interface Hooks {
    config(config: Config): Promise<void>
    "tool.execute.before"(call: Call & { tool: string }, output: { args: Arguments }): Promise<void>
    "shell.env"(call: Call, output: { env: Record<string, string> }): Promise<void>
    "experimental.chat.messages.transform"(input: unknown, output: { messages: { parts: Part[] }[] }): Promise<void>
    event(input: { event: Event }): Promise<void>
    dispose(): Promise<void>
  }

  type Plugin = (input: { client: Client; directory: string; worktree: string }) => Promise<Hooks>
}
