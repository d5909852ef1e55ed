"use client";

import { type ColumnDef, metaHelper, type RowData, tableFeatures, useTable } from "@tanstack/react-table";
import type { ReactNode } from "react";

/** The server filters, orders and pages, so the table needs none of those features. */
const features = tableFeatures({ columnMeta: metaHelper<{ className?: string }>() });

export type Column<Row extends RowData> = ColumnDef<typeof features, Row>;

interface Props<Row extends RowData> {
  label: string;
  columns: Column<Row>[];
  rows: Row[];
}

/** A link in a row with the class `after:absolute after:inset-0` makes the whole row its target. */
export function DataTable<Row extends { id: string }>({ label, columns, rows }: Props<Row>): ReactNode {
  const table = useTable({ features, columns, data: rows, getRowId: ({ id }) => id });
  return (
    <div className="overflow-hidden rounded-lg border">
      <table aria-label={label} className="w-full table-fixed">
        <thead className="bg-subtle text-xs text-ink-2">
          {table.getHeaderGroups().map((group) => (
            <tr key={group.id}>
              {group.headers.map((header) => (
                <th
                  key={header.id}
                  scope="col"
                  className={`h-9 px-3 text-start font-medium md:px-4 ${header.column.columnDef.meta?.className ?? ""}`}
                >
                  <table.FlexRender header={header} />
                </th>
              ))}
            </tr>
          ))}
        </thead>
        <tbody>
          {table.getRowModel().rows.map((row) => (
            <tr key={row.id} className="relative border-t hover:bg-subtle">
              {row.getAllCells().map((cell) => (
                <td
                  key={cell.id}
                  className={`px-3 py-3 md:px-4 ${cell.column.columnDef.meta?.className ?? ""}`}
                >
                  <table.FlexRender cell={cell} />
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** It is cut by itself and not by its cell, so that a name which runs right to left loses its end too. */
export function NameCell({ name }: { name: string | null | undefined }): ReactNode {
  return <bdi className="block w-fit max-w-full truncate">{name}</bdi>;
}
