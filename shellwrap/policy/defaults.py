"""The built-in rules, as gitignore patterns. One without `~/` matches a name in any folder."""

DOTENV = ["*.env", ".env", ".env.*", ".env-*", ".env_*", ".env~", ".dev.vars"]
KEY_FILES = ["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "*.p12", "*.pfx", "*.ppk", "*.jks"]
KEY_OR_CERTIFICATE = ["*.pem", "*.key"]  # readable if the file holds only public parts

CREDENTIALS = [
    "~/.aws/cli/cache/",
    "~/.aws/credentials",
    "~/.aws/sso/cache/",
    "~/.azure/msal_token_cache.json",
    "~/.cache/huggingface/token",
    "~/.cargo/credentials*",
    "~/.claude/.credentials.json",
    "~/.codex/auth.json",
    "~/.config/gcloud/*credentials*",
    "~/.config/gcloud/access_tokens.db",
    "~/.config/gh/hosts.yml",
    "~/.docker/config.json",
    "~/.gem/credentials",
    "~/.gemini/oauth_creds.json",
    "~/.git-credentials",
    "~/.gnupg/private-keys-v1.d/",
    "~/.kube/config",
    "~/.local/share/opencode/auth.json",
    "~/.my.cnf",
    "~/.netrc",
    "~/.npmrc",
    "~/.pgpass",
    "~/.pypirc",
    "~/.ssh/id_ecdsa",
    "~/.ssh/id_ed25519",
    "~/.ssh/id_rsa",
    "~/.terraform.d/credentials*",
    "~/.vault-token",
]
DENY = DOTENV + KEY_FILES + KEY_OR_CERTIFICATE + CREDENTIALS

# A name with one of these parts escapes the DOTENV patterns, as in `.env.example`.
TEMPLATE_PARTS = frozenset(
    ["default", "defaults", "dist", "example", "md", "sample", "schema", "template", "tmpl", "tpl"]
)
# Readable, since they are mostly settings, but their secrets are masked.
START_UP = [".bashrc", ".bash_profile", ".profile", ".zshrc", ".zshenv", ".zprofile"]
MASK_ONLY = [".envrc", ".npmrc", *START_UP]

SKIP = [
    ".git/",
    ".hg/",
    ".svn/",
    ".cache/",
    # dependencies
    ".venv/",
    "venv/",
    "bower_components/",
    "node_modules/",
    "site-packages/",
    "vendor/",
    # build output and caches
    ".gradle/",
    ".mypy_cache/",
    ".next/",
    ".nuxt/",
    ".pytest_cache/",
    ".ruff_cache/",
    ".svelte-kit/",
    ".terraform/",
    ".tox/",
    ".turbo/",
    "__pycache__/",
    "build/",
    "dist/",
    "htmlcov/",
    "target/",
    # minified files, maps and lockfiles
    "*.min.css",
    "*.min.js",
    "*.min.mjs",
    "*.map",
    "*.lock",
    "*.lockb",
    "*.lock.hcl",
    "*.lock.json",
    "go.sum",
    "go.work.sum",
    "npm-shrinkwrap.json",
    "package-lock.json",
    "pnpm-lock.yaml",
    # generated code
    "__generated__/",
    "*.generated.*",
    "*.pb.go",
    "*_pb2.py",
]
# A build copies settings to the top of these, so two of their levels are indexed like source.
BUILD_FOLDERS = frozenset([".next", ".nuxt", ".svelte-kit", "build", "dist", "target"])

# `allow` leaves these alone, even where they lie within the project.
TOOL_FOLDERS = [
    *(f"/.claude/{name}/" for name in ("agents", "commands", "plans", "plugins", "projects")),
    *(f"/.claude/{name}/" for name in ("agent-memory", "rules", "skills")),
    *(f"/.{client}/skills/" for client in ("agents", "codex", "gemini", "opencode")),
    *("/.codex/memories/", "/.gemini/tmp/", "/.opencode/plans/", "/opencode/tool-output/"),
    *(f"/.git/{name}/" for name in ("hooks", "info", "logs", "refs")),
]
SYSTEM_FOLDERS = ["/dev", "/etc", "/proc", "/sys", "/tmp", "/usr"]  # in a project that is the root
