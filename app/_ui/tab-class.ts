export const TAB =
  "flex h-touch items-center border-b-2 border-transparent font-medium whitespace-nowrap text-ink-2 -outline-offset-2! hover:text-ink aria-[current]:border-ink aria-[current]:text-ink md:h-10";
