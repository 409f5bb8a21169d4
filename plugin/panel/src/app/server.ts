// The events of plugin/tabs. Each answer comes back whole, and replaces the one before.

import { executeOperator } from "@fiftyone/operators";
import { getFetchFunction } from "@fiftyone/utilities";

export const PLUGIN = "@pearl-ops/pearl-ops";
const PANEL = `${PLUGIN}/weak_slices`;

function unwrap<T>(result: unknown, failure: unknown): T {
  if (failure) throw new Error(String(failure));
  const { answer, problem } = result as { answer: T; problem?: string };
  if (problem) throw new Error(problem);
  return answer;
}

/** For data. It bypasses the App's queue of operators, which draws the App again for each. */
export async function ask<T>(dataset: string, event: string, args: object = {}): Promise<T> {
  const request = { operator_uri: PANEL, dataset_name: dataset, params: { event, arguments: args } };
  type Reply = { result: unknown; error?: string; error_message?: string };
  const reply = await getFetchFunction()<Reply>("POST", "/operators/execute", request);
  return unwrap(reply.result, reply.error_message || reply.error);
}

/** For an event that reads the App's selection, or changes its grid. */
export function act<T>(event: string, args: object = {}): Promise<T> {
  return new Promise((resolve, reject) => {
    executeOperator(
      PANEL,
      { event, arguments: args },
      {
        skipErrorNotification: true,
        callback: ({ result, error, errorMessage }) => {
          try {
            resolve(unwrap(result, errorMessage || error));
          } catch (problem) {
            reject(problem);
          }
        },
      },
    ).catch(reject);
  });
}

export function messageOf(error: unknown): string {
  return (error instanceof Error && error.message) || "The App's server did not answer; see that it still runs.";
}
