console.error("taskbay-gate has no such command.");
process.exitCode = 2;
