// Loaded by `shellwrap wrap opencode`. A base URL would miss logins that choose their own.
import { execFile } from "node:child_process"

const modelCall = /\/(messages|responses|chat\/completions)$/

export const ShellwrapProxy = async ({ directory }) => {
  const { url, key, guard, tools } = JSON.parse(process.env.SHELLWRAP_PROXY)
  const direct = globalThis.fetch

  const throughProxy = (input, options) => {
    const isPost = options?.method?.toUpperCase() === "POST" && !(input instanceof Request)
    const target = isPost && URL.canParse(input) && new URL(input)
    if (!target || target.origin === url || !modelCall.test(target.pathname)) {
      return direct(input, options)
    }
    const headers = new Headers(options.headers)
    headers.set("x-shellwrap-key", key)
    headers.set("x-shellwrap-origin", target.origin)
    return direct(url + target.pathname + target.search, { ...options, headers })
  }

  globalThis.fetch = Object.assign(throughProxy, direct)

  // As in the other clients, a hook that can't run has no answer.
  const ask = (call) =>
    new Promise((resolve) => {
      const done = (error, answer) => resolve(JSON.parse((!error && answer) || "{}"))
      execFile(guard[0], guard.slice(1), done).stdin?.on("error", () => {}).end(JSON.stringify(call))
    })

  return {
    "tool.execute.before": async ({ tool }, { args }) => {
      if (!tools.includes(tool)) return
      const { text } = await ask({ cwd: directory, tool_name: tool, tool_input: args })
      if (text) throw new Error(text)
    },
  }
}
