import { flood } from "../support/flood";
import { interleave, ratios } from "../support/measure";
import { plainPg } from "../support/plain-pg";
import { quiet } from "../support/quiet";
import { startRig } from "../support/rig";

const TARGETS = [
  { streams: 50, ofSingle: 5, ofBare: 0.4 },
  { streams: 500, ofSingle: 2.5 },
];

/** Events a second, from the agent's streams to committed and projected. */
export async function run(stage) {
  const events = stage.size(100_000, 200);
  const [postgres, pglite] = await Promise.all([startRig(stage), !stage.smoke && startRig(stage, "pglite")]);
  const plain = await plainPg(postgres.store);

  async function rate(rig, streams, count) {
    const { ms } = await flood(rig, streams, count / streams);
    if (!stage.smoke) await quiet(rig.store);
    return (1000 * count) / ms;
  }

  const figures = [];
  for (const target of stage.size(TARGETS, [{ streams: 5 }])) {
    const { streams } = target;
    const got = await interleave(stage, {
      postgres: () => rate(postgres, streams, events),
      single: () => plain.oneTransactionEach(streams, events / 10),
      bare: () => plain.bareInsert(streams, events),
      ...(pglite && streams <= 50 && { pglite: () => rate(pglite, streams, events / 5) }),
    });
    const unit = "events/s";
    const of = (what) => `${streams} streams: ${what}`;
    figures.push(
      { what: of("Taskbay"), samples: got.postgres, unit },
      { what: of("one transaction per event"), samples: got.single, unit },
      { what: of("bare multi-row insert"), samples: got.bare, unit },
      {
        what: of("against one per event"),
        samples: ratios(got.postgres, got.single),
        unit: "x",
        atLeast: target.ofSingle,
      },
      {
        what: of("against the bare insert"),
        samples: ratios(got.postgres, got.bare),
        unit: "x",
        atLeast: target.ofBare,
      },
      ...(got.pglite ? [{ what: of("Taskbay on PGlite"), samples: got.pglite, unit }] : []),
    );
  }
  return figures;
}
