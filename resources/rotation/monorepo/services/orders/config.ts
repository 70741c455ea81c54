export const trustedKeyId: string = "";
