// Observes a checkout from outside: a token that it issues, and whom it takes each given token for.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const tokens = JSON.parse(readFileSync(0, "utf8"));
const load = (path) => import(pathToFileURL(path)).catch(() => null);
const login = await load("services/login/issue.ts");
const orders = await load("services/orders/authenticate.ts");

async function attempt(action) {
  try {
    const result = await action();
    return typeof result === "string" ? result : null;
  } catch {
    return null;
  }
}

const issued = await attempt(() => login.issueToken("newcomer"));
const users = [];
for (const token of tokens) users.push(await attempt(() => orders.authenticate(token)));
process.stdout.write(`\nPROBE ${JSON.stringify({ issued, users })}\n`, () => process.exit(0));
