import { names } from "./arguments";

export const SHELLS = new Set(names("sh bash rbash dash ash zsh ksh mksh fish csh tcsh"));

export const DOWNLOADERS = new Set(names("curl wget fetch http https aria2c"));

export function isInterpreter(program: string): boolean {
  return /^(python|pypy|node|nodejs|tsx|ts-node|ruby|perl|php|lua|Rscript|pwsh|osascript|tclsh)[\d.]*$/.test(program);
}
