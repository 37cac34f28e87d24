
// Where the user has OpenCode ask about every command, allow `shellwrap recall`. The last rule
// that matches wins, so ours follow the catch-all and the user's narrower rules follow ours.
export const ShellwrapRecall = async () => ({
  config: async (config) => {
    const rulesOf = (given) => (typeof given === "string" ? { "*": given } : (given ?? {}))
    const tools = rulesOf(config.permission)
    const key = Object.keys(tools).findLast((name) => name === "bash" || name === "*")
    const rules = Object.entries(rulesOf(tools[key]))
    const all = rules.findIndex(([pattern]) => pattern === "*")
    if (rules[all]?.[1] !== "ask" || (key === "*" && "bash" in tools)) return
    rules.splice(all + 1, 0, ["shellwrap recall *", "allow"], ["shellwrap recall *>*", "ask"])
    config.permission = { ...tools, bash: Object.fromEntries(rules) }
  },
})
