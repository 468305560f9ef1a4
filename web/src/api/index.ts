export { api, ApiError, apiUrl, asApiError } from './client';
export { useCan, useMe } from './session';
export type * from './types';
export { useAnswer } from './useAnswer';
export { useApi, type Resource } from './useApi';
export { path } from '../lib/url';
