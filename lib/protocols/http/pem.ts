/** The PEM blocks whose label ends in `kind`, mended from a paste that indented, joined or escaped their lines. */
export function pemBlocks(text: string, kind: string): string[] {
  const blocks = text.replace(/\\[rn]/g, "\n").matchAll(/-----BEGIN ([A-Z ]+)-----([^-]*)-----END \1-----/g);
  return [...blocks].flatMap(([, label = "", body = ""]) => {
    const lines = body.replace(/\s/g, "").replace(/.{1,64}/g, "$&\n");
    return label.endsWith(kind) ? [`-----BEGIN ${label}-----\n${lines}-----END ${label}-----\n`] : [];
  });
}
