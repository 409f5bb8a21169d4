import { useContext } from "react";
import { useAnswer } from "../app/answers";
import { GridControl } from "../app/context";
import { count, percent } from "../app/format";
import { BarRow } from "../charts/bars";
import { Empty, Loaded } from "../ui/notices";

interface Category {
  name: string;
  bars: { value: string; count: number; is_absent: boolean }[];
}

export function Labels() {
  return (
    <Loaded from={useAnswer<Category[]>("label_counts")}>
      {(categories) =>
        categories.length ? (
          <div className="po-columns">
            {categories.map((category) => (
              <Counts key={category.name} category={category} />
            ))}
          </div>
        ) : (
          <Empty
            title="How are the labels spread?"
            actions={[{ operator: "import_dataset", label: "Import a dataset" }]}
          >
            <p>
              No attribute labels here. Import an attribute dataset, such as PEARL, Market-1501 or a CSV of your own.
            </p>
          </Empty>
        )
      }
    </Loaded>
  );
}

function Counts({ category }: { category: Category }) {
  const grid = useContext(GridControl);
  const total = category.bars.reduce((sum, bar) => sum + bar.count, 0);
  return (
    <section className="po-card" aria-label={category.name}>
      <h3>{category.name}</h3>
      <div>
        {category.bars.map((bar) => {
          const args = { category: category.name, value: bar.value };
          const name = JSON.stringify(args);
          return (
            <BarRow
              key={bar.value}
              label={bar.value}
              share={bar.count / total}
              tone={bar.is_absent ? "absent" : "good"}
              figure={`${count(bar.count)} · ${percent(bar.count / total)}`}
              isPressed={grid.shown === name}
              onClick={() => grid.show(name, "show_label", args)}
            />
          );
        })}
      </div>
    </section>
  );
}
