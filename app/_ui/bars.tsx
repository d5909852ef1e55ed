import type { ReactNode } from "react";

export interface Series {
  name: string;
  /** A background class. */
  colour: string;
}

interface Props {
  label: string;
  series: Series[];
  /** Each has a value for each series, and they are stacked. */
  columns: { name: string; values: number[] }[];
  format?: (value: number) => string;
}

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

/** A column chart. A screen reader gets the same figures as a table. */
export function Bars({ label, series, columns, format = String }: Props): ReactNode {
  const most = Math.max(...columns.map(({ values }) => sum(values)));
  return (
    <figure className="space-y-1 text-2xs text-ink-3">
      <div aria-hidden className="space-y-1">
        <p className="border-b border-dashed">{most > 0 ? format(most) : "None"}</p>
        <div className="flex h-24 gap-px border-b md:gap-0.5">
          {columns.map(({ name, values }) => (
            <div
              key={name}
              title={`${name}: ${series.map((one, at) => `${one.name} ${format(values[at] ?? 0)}`).join(", ")}`}
              className="flex min-w-0 flex-1 flex-col-reverse gap-px hover:bg-subtle"
            >
              {values.map(
                (value, at) =>
                  value > 0 && (
                    <div
                      key={at}
                      className={`min-h-0.5 ${series[at]?.colour}`}
                      style={{ height: `${(value / most) * 100}%` }}
                    />
                  ),
              )}
            </div>
          ))}
        </div>
        <p className="flex justify-between">
          <span>{columns[0]?.name}</span>
          <span>{columns.at(-1)?.name}</span>
        </p>
      </div>
      <div className="sr-only">
        <table aria-label={label}>
          <tbody>
            <tr>
              <th scope="col">Day</th>
              {series.map(({ name }) => (
                <th key={name} scope="col">
                  {name}
                </th>
              ))}
            </tr>
            {columns.map(({ name, values }) => (
              <tr key={name}>
                <th scope="row">{name}</th>
                {values.map((value, at) => (
                  <td key={at}>{format(value)}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </figure>
  );
}

export function Legend({ series }: { series: Series[] }): ReactNode {
  return (
    <p className="flex flex-wrap gap-x-3 text-xs text-ink-2">
      {series.map(({ name, colour }) => (
        <span key={name} className="flex items-center gap-1.5">
          <span className={`size-2.5 rounded-sm ${colour}`} />
          {name}
        </span>
      ))}
    </p>
  );
}
