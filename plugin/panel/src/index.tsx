import { type ExecutionContext, Operator, OperatorConfig, registerOperator } from "@fiftyone/operators";
import { PluginComponentType, registerComponent } from "@fiftyone/plugins";
import { setChoice } from "./app/choices";
import { PLUGIN } from "./app/server";
import { Panel } from "./Panel";
import styles from "./styles.css";

/** The choice that a page's operator undoes, so that the page shows what was just made. */
const MADE_ON_PAGE: Record<string, string> = {
  findings: "report",
  compare: "comparison",
  suspects: "suspects in review",
  training: "training run",
};

/** Python triggers this when a step has ended. */
class TurnToPage extends Operator {
  get config() {
    return new OperatorConfig({ name: "turn_to_page", label: "Turn to a page of the pearl-ops panel", unlisted: true });
  }

  async execute({ datasetName, params }: ExecutionContext) {
    const choice = MADE_ON_PAGE[String(params.page)];
    if (choice) setChoice(datasetName, choice, null);
    setChoice(datasetName, "page", params.page);
  }
}

document.head.append(Object.assign(document.createElement("style"), { textContent: styles }));
registerOperator(TurnToPage, PLUGIN);
registerComponent({ name: "PearlOpsPanel", label: "pearl-ops", type: PluginComponentType.Component, component: Panel });
