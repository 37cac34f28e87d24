// Written by `shellwrap init opencode`. It does nothing on a machine without shellwrap.
import { execFile } from "node:child_process"
import { randomUUID } from "node:crypto"
import { existsSync } from "node:fs"
import { homedir } from "node:os"
import { basename, join } from "node:path"

const folder = join(homedir(), ".local/share/shellwrap")
const guarded = new Set(["read", "grep", "write", "edit", "apply_patch"])

// As in the other clients, a hook that can't run has no answer.
const hook = (event, input) =>
  new Promise((resolve) => {
    const done = (error, stdout) => resolve(error ? "" : stdout)
    const child = execFile(join(folder, "hook"), ["opencode", event], { maxBuffer: 1 << 26 }, done)
    child.stdin?.on("error", () => {}).end(JSON.stringify(input))
  }).then((answer) => JSON.parse(answer || "{}"))

export const Shellwrap = async ({ directory }) => {
  const contexts = new Map() // session -> a name that lasts while its context only grows
  const calls = new Set()
  let active = false // not when another copy of this plugin came first
  let limits = {}
  const compacted = new Set() // sessions
  const rules = {}

  return {
    config: async (config) => {
      const real = [config.shell, process.env.SHELL].find(
        (shell) => shell && (!shell.includes("/") || existsSync(shell)),
      )
      // OpenCode chooses a shell's arguments by its name.
      const name = basename(real ?? "bash")
      const ours = join(folder, "opencode", ["bash", "zsh"].includes(name) ? name : "sh")
      if (real?.startsWith(folder) || !existsSync(ours)) return
      active = true
      limits = config.tool_output ?? {}
      process.env.SHELLWRAP_OPENCODE_SHELL = real ?? "bash"
      config.shell = ours
    },
    "chat.message": async ({ sessionID }) => void contexts.delete(sessionID),
    "experimental.session.compacting": async ({ sessionID }) => void contexts.delete(sessionID),
    "experimental.chat.messages.transform": async (_, { messages }) => {
      for (const { info } of messages) if (info.summary === true) compacted.add(info.sessionID)
    },
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      if (!active) return
      const event = compacted.has(sessionID) ? "compacted" : "start"
      rules[event] ??= await hook(event, {})
      if (rules[event].text) system.push(rules[event].text)
    },
    "shell.env": async ({ sessionID, callID }, { env }) => {
      if (!calls.delete(callID)) return
      if (!contexts.has(sessionID)) contexts.set(sessionID, randomUUID())
      const { max_bytes = "", max_lines = "" } = limits
      env.SHELLWRAP_READER = [sessionID, contexts.get(sessionID), max_bytes, max_lines].join()
    },
    "tool.execute.before": async ({ tool, callID }, { args }) => {
      if (active && tool === "bash") calls.add(callID)
      if (!active || !guarded.has(tool)) return
      const { text } = await hook("before", { cwd: directory, tool_name: tool, tool_input: args })
      if (text) throw new Error(text)
    },
    "tool.execute.after": async ({ tool, args }, result) => {
      if (!active || !guarded.has(tool)) return
      const call = { cwd: directory, tool_name: tool, tool_input: args }
      const { text } = await hook("after", { ...call, tool_response: result.output })
      if (text) result.output = text
    },
  }
}
