import type { MetadataRoute } from "next";

/** Makes the console installable, which an iPhone asks for before it takes Web Push. */
export default function manifest(): MetadataRoute.Manifest {
  return {
    name: "Taskbay",
    id: "/",
    start_url: "/inbox",
    scope: "/",
    display: "standalone",
    background_color: "#16171b",
    icons: [192, 512].map((size) => ({
      src: `/icon-${size}.png`,
      sizes: `${size}x${size}`,
      type: "image/png",
    })),
  };
}
