/**
 * What each caller gets. In order: anonymous, a viewer with a grant, an ungranted operator, an operator of one
 * skill, a granted operator, the administrator, and another organization's administrator.
 */
export const ANYONE /*         */ = "ok  ok  ok  ok  ok  ok  ok";
export const MEMBERS /*        */ = "401 ok  ok  ok  ok  ok  ok";
export const ADMINS /*         */ = "401 403 403 403 403 ok  ok";
export const OUR_ADMIN /*      */ = "401 403 403 403 403 ok  404";
export const READ_AGENT /*     */ = "401 ok  404 ok  ok  ok  404";
export const MANAGE_AGENT /*   */ = "401 403 404 403 403 ok  404";
export const START_TASK /*     */ = "401 403 404 403 ok  ok  404";
export const OPERATE_SKILL /*  */ = "401 403 404 ok  ok  ok  404";
export const READ_TASK /*      */ = "401 ok  404 404 ok  ok  404";
export const OPERATE_TASK /*   */ = "401 403 404 404 ok  ok  404";
export const ADMIN_PAGE /*     */ = "401 404 404 404 404 ok  ok";
export const OUR_ADMIN_PAGE /* */ = "401 404 404 404 404 ok  404";
export const ITS_OWNER /*      */ = "401 404 404 404 ok  404 404";
export const NOBODY /*         */ = "404 404 404 404 404 404 404";
