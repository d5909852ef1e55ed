export { administer } from "./administer";
export { checkOrigin } from "./check-origin";
export { cookieFor, readCookie, type RequestHeaders } from "./cookies";
export { setUserEnabled } from "./disable-user";
export { dropGrantsOn, grant, listGrants, listReach, revokeGrant } from "./grants";
export { findPerson, identify, identifyPerson, type Person } from "./identify";
export {
  acceptInvitation,
  firstAdministratorLinks,
  invite,
  listInvitations,
  readInvitation,
  revokeInvitation,
} from "./invitations";
export { presentIssuer, refuseLostSignIn } from "./issuer";
export { admit, decline, isWaiting, joinWaitingList, listJoinRequests } from "./join-requests";
export { LOCAL_SLUG } from "./local";
export {
  fingerprintOf,
  HOW_TO_SEND_THE_KEY,
  isLocalKey,
  loadLocalKey,
  localKeyCookie,
  presentsLocalKey,
  readGeneratedKey,
} from "./local-key";
export { addMember, allMembers, getMe, listMembers, removeMember, setRole } from "./members";
export { MEMBER_SHUT_OUT, namedMember, namedMembers, presentMember } from "./membership";
export {
  bootstrap,
  createOrganization,
  localAdministratorOf,
  operatorOf,
  organizationsOf,
} from "./organizations";
export { browserMark, countRequest, throttle } from "./rate-limit";
export { hasScope, isAdministrator, type Permission, scopesOf } from "./rules";
export * from "./schemas";
export { newSecret } from "./secret";
export { beginAttempt, consumeAttempt, type Errand, signIn, signOut, type Visitor } from "./sign-in";
export { SPENT_ACCESS } from "./spent";
export {
  addToTeam,
  allTeams,
  createTeam,
  deleteTeam,
  getTeam,
  listTeams,
  removeFromTeam,
  renameTeam,
} from "./teams";
export { createToken, listTokens, revokeToken } from "./tokens";
export {
  allowed,
  memberMay,
  requireAdministrator,
  requireOperable,
  requireScope,
  subjectsOf,
} from "./visibility";
