import assert from "node:assert/strict";
import { test } from "node:test";
import { issueToken } from "../services/login/issue.ts";
import { authenticate } from "../services/orders/authenticate.ts";

test("orders accepts a token from login, and no altered one", () => {
  const token = issueToken("customer1");
  assert.equal(authenticate(token), "customer1");
  assert.throws(() => authenticate(token.replace("customer1", "customer2")));
});
