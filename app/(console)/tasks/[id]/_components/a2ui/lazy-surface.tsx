"use client";

import dynamic from "next/dynamic";

/** Loaded only by a page that has a surface, and drawn only in the browser, whose time zone its dates need. */
export const LazySurface = dynamic(() => import("./surface").then(({ SurfaceCard }) => SurfaceCard), {
  ssr: false,
  loading: () => <p className="text-ink-2">Loading the agent’s form, which needs JavaScript…</p>,
});
