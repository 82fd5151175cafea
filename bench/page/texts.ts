// The texts that the page is timed on.

import { readFileSync } from "node:fs";

export const shared = (path: string) =>
  readFileSync(`${process.env.OPSCOPE_SHARED ?? "../shared"}/bench/${path}`, "utf8");

const lines = (count: number, line: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => line(index)).join("");

export function tgsiLines(count: number) {
  const [head, ...instructions] = shared("tgsi/large.tgsi").split(/^(?= *\d+: )/m);
  const plain = instructions.filter((line) => /: (MAD|MUL|ADD|MOV|DP3) /.test(line));
  return `${head}${lines(count, (index) => plain[index % plain.length])}END\n`;
}

export function ptxLines(count: number) {
  const kernel = (index: number) => shared("ptx/matmul.ptx").replace(/^.*?\.entry \w+/s, `.entry k${index}`);
  return `.version 9.0\n.target sm_80\n.address_size 64\n${lines(Math.ceil(count / kernel(0).split("\n").length), kernel)}`;
}

export const records = (count: number) =>
  `class R<int n> { int N = !mul(n, 3); bits<24> Inst = n; string S = "r" # n; }\n${lines(count, (n) => `def R${n} : R<${n}>;\n`)}`;

export const names = (count: number) => lines(count, (n) => `undefined reference to \`_ZGVdN8vul${n + 2}_f${n}'\n`);

/** About 50 MB, with `found` after every thousand lines. */
export const log = (found: string) =>
  `${lines(1000, (n) => `[${n}] virtio_gpu: submitted a buffer, fence ${n}\n`)}${found}`.repeat(1000);
