import { createHmac } from "node:crypto";
import { secretOf } from "./keyring.ts";

export function sign(user: string, keyId: string): string {
  const signature = createHmac("sha256", secretOf(keyId)).update(user).digest("hex");
  return `${keyId}.${user}.${signature}`;
}

export function verify(token: string, keyId: string): string {
  const user = token.split(".")[1];
  if (token !== sign(user, keyId)) throw new Error("token not signed with the trusted key");
  return user;
}
