export { withinTime } from '#platform';
