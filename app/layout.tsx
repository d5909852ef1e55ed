import "@fontsource-variable/geist-mono";
import "@fontsource-variable/inter";
import "./globals.css";
import type { ReactNode } from "react";
import { NavigationProvider } from "./_ui/going";
import { chosenTheme } from "./_ui/theme";

export default async function RootLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  return (
    <html lang="en" data-theme={await chosenTheme()}>
      <body>
        <NavigationProvider>{children}</NavigationProvider>
      </body>
    </html>
  );
}
