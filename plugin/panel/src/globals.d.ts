// What the panel uses of the App's own modules, which are not on npm.

declare module "*.css" {
  const text: string;
  export default text;
}

declare module "recoil" {
  export interface RecoilValue<T> {
    readonly value?: T;
  }
  export function useRecoilValue<T>(state: RecoilValue<T>): T;
}

declare module "@fiftyone/state" {
  import type { RecoilValue } from "recoil";
  export const datasetName: RecoilValue<string | null>;
  /** Counts the times that the App has reloaded its dataset. */
  export const refresher: RecoilValue<number>;
  export function useNotification(): (notice: { msg: string; variant: "error" }) => void;
}

declare module "@fiftyone/utilities" {
  export function getFetchFunction(): <T>(method: "POST", path: string, body: object) => Promise<T>;
}

declare module "@fiftyone/plugins" {
  export const PluginComponentType: { Component: number };
  export function registerComponent<Props>(plugin: {
    name: string;
    label: string;
    type: number;
    component: React.FC<Props>;
  }): void;
}

declare module "@fiftyone/operators" {
  export interface OperatorResult {
    result: unknown;
    error: unknown;
    errorMessage?: string;
  }
  export interface ExecutionContext {
    datasetName: string;
    params: Record<string, unknown>;
  }
  export class OperatorConfig {
    constructor(options: { name: string; label: string; unlisted: boolean });
  }
  export class Operator {
    get config(): OperatorConfig;
    execute(ctx: ExecutionContext): Promise<void>;
  }
  export function registerOperator(operator: typeof Operator, plugin: string): void;
  export function executeOperator(
    uri: string,
    params?: object,
    options?: { callback: (result: OperatorResult) => void; skipErrorNotification: boolean },
  ): Promise<void>;
  export function usePromptOperatorInput(): (uri: string, params: object) => void;
}
