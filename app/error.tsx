"use client";

import { TriangleAlert } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { Button } from "./_ui/button";
import { Empty } from "./_ui/panes";

const RETRY_MS = 3000;
const SERVER_RETRY_MS = 10_000;

export default function ErrorPage({
  error,
  retry,
}: {
  error: { digest?: string };
  retry(): void;
}): ReactNode {
  // An error of the server's has a digest, and may be an outage. One without is most likely a broken connection.
  useEffect(() => {
    const timer = setInterval(retry, error.digest ? SERVER_RETRY_MS : RETRY_MS);
    return () => clearInterval(timer);
  }, [error, retry]);
  return (
    <Empty
      icon={TriangleAlert}
      title="This page could not be shown"
      text="Your tasks are not affected. If it happens again, the server's log says why."
    >
      <title>Error · Taskbay</title>
      <Button look="primary" onClick={retry}>
        Try again
      </Button>
    </Empty>
  );
}
