export interface BlockingPlayerOperations {}

export interface InstantPlayerOperations {}
