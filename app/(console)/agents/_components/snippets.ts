/** What to paste, for each kind of program. Clients come from this Taskbay, never from a public registry. */

export const CODING_AGENTS = { "claude-code": "Claude Code", codex: "Codex", "gemini-cli": "Gemini CLI" };
export const LANGUAGES = {
  javascript: "JavaScript",
  python: "Python",
  curl: "curl",
  "local-mcp": "A local MCP server",
};
export type Program = keyof typeof CODING_AGENTS | keyof typeof LANGUAGES;

export const isCodingAgent = (word = ""): boolean => Object.hasOwn(CODING_AGENTS, word);
export const isProgram = (word = ""): word is Program =>
  isCodingAgent(word) || Object.hasOwn(LANGUAGES, word);

export interface Step {
  /** `Backticks` mark what to type. */
  text: string;
  code?: { label: string; text: string };
}

const JAVASCRIPT = `import { Taskbay } from "taskbay-client";

const taskbay = new Taskbay();
const refund = taskbay.guard("refund", async ({ order, amount }) => \`Refunded \${amount} on \${order}\`, {
  onWaiting: ({ url }) => console.log(\`Waiting for approval: \${url}\`),
});

console.log(await refund({ order: "A-17", amount: 40 }));`;

const PYTHON = `from taskbay_client import Taskbay

taskbay = Taskbay()

@taskbay.guard(on_waiting=lambda call: print("Waiting for approval:", call.url))
def refund(order: str, amount: float) -> str:
    return f"Refunded {amount} on {order}"

print(refund("A-17", 40))`;

export function stepsFor(program: Program, url: string, version: string, token: string): Step[] {
  const settings = `TASKBAY_URL="${url}" TASKBAY_TOKEN="${token}"`;
  const command = (...lines: string[]): Step["code"] => ({ label: "Command", text: lines.join("\n") });
  switch (program) {
    case "javascript":
      return [
        {
          text: "In your project's folder, install the client. It needs Node 20 or later.",
          code: command(`export ${settings}`, 'npm install "$TASKBAY_URL/clients/taskbay-client.tgz"'),
        },
        {
          text: "Save this example as `refund.mjs`, and run `node refund.mjs` in the same terminal.",
          code: { label: "Example", text: JAVASCRIPT },
        },
      ];
    case "python":
      return [
        {
          text: "In your project's folder, download the client. It is one file, for Python 3.9 or later.",
          code: command(`export ${settings}`, 'curl -fO "$TASKBAY_URL/clients/taskbay_client.py"'),
        },
        {
          text: "Save this example as `refund.py`, and run `python3 refund.py` in the same terminal.",
          code: { label: "Example", text: PYTHON },
        },
      ];
    case "curl":
      return [
        {
          text: "Run this in a terminal. It waits up to a minute for a decision.",
          code: command(
            `curl "${url}/api/v1/calls" \\`,
            `  -H "Authorization: Bearer ${token}" \\`,
            '  -H "Content-Type: application/json" \\',
            `  -d '{"tool": "refund", "args": {"order": "A-17", "amount": 40}, "waitSeconds": 60}'`,
          ),
        },
        {
          text: "While the answer's `status` is `pending`, send the same request again. Run your tool only when it is `allowed`, and with the `args` in the answer, which a reviewer may have edited.",
        },
      ];
    case "local-mcp": {
      const gate = [
        "--yes",
        "--prefer-offline",
        `${url}/clients/taskbay-client.tgz?v=${version}`,
        "mcp",
        "--",
      ];
      const server = ["npx", "--yes", "@modelcontextprotocol/server-filesystem", "/home/you/project"];
      const files = {
        command: "npx",
        args: [...gate, ...server],
        env: { TASKBAY_URL: url, TASKBAY_TOKEN: token },
      };
      return [
        {
          text: "Add this to your MCP client's settings, with your server's own command after `--`. Then restart the client.",
          code: { label: "Settings", text: JSON.stringify({ mcpServers: { files } }, null, 2) },
        },
      ];
    }
    default:
      return [
        {
          text: "Run this where the coding agent runs. It needs Node 20 or later, on macOS, Linux or WSL.",
          // Without `export`, so that the agent does not inherit the token. npx keeps what it once fetched from an address.
          code: command(
            `${settings} \\`,
            `  npx --yes "${url}/clients/taskbay-client.tgz?v=${version}" install ${program}`,
          ),
        },
        { text: `Start a new session of ${CODING_AGENTS[program]}, and ask it to run a command.` },
      ];
  }
}
