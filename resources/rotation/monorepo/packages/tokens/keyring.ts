import { createHmac } from "node:crypto";

export const keyIds: string[] = [{keyring}];

export function secretOf(keyId: string): Buffer {
  if (!keyIds.includes(keyId)) throw new Error(`unknown signing key "${keyId}"`);
  return createHmac("sha256", "shopfront").update(keyId).digest();
}
