import { Code, Globe, SquareTerminal, Wrench } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "@/app/_ui/link";

const WAYS = {
  address: {
    icon: Globe,
    title: "By its A2A address",
    text: "For an agent that runs as a server and speaks the A2A protocol. You give it tasks from Taskbay.",
  },
  code: {
    icon: Code,
    title: "From your own code",
    text: "For any program. A few lines make it ask Taskbay before it runs a risky tool.",
  },
  "coding-agent": {
    icon: SquareTerminal,
    title: "A coding agent",
    text: "For Claude Code, Codex or Gemini CLI. One command makes it ask before each tool call.",
  },
  "tool-server": {
    icon: Wrench,
    title: "An MCP server",
    text: "For a tool server. Clients call its tools through Taskbay, which alone holds its credential.",
  },
};
export type Way = keyof typeof WAYS;

export const isWay = (word = ""): word is Way => Object.hasOwn(WAYS, word);

export function Ways({ chosen }: { chosen: Way }): ReactNode {
  return (
    <nav aria-label="Ways to connect" className="grid gap-2 md:grid-cols-2">
      {Object.entries(WAYS).map(([way, { icon: Icon, title, text }]) => (
        <Link
          key={way}
          href={`/agents/new?how=${way}`}
          aria-current={way === chosen || undefined}
          className="space-y-1 rounded-lg border p-3 hover:bg-subtle aria-[current]:border-accent aria-[current]:bg-accent-soft"
        >
          <span className="flex items-center gap-2 font-semibold">
            <Icon /> {title}
          </span>
          <span className="block text-sm text-ink-2">{text}</span>
        </Link>
      ))}
    </nav>
  );
}
