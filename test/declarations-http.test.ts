import { describe, expect, test } from 'vitest';
import { HttpRules } from '../src/dissectors/common/http/rules.js';
import { NUMBER, PLAYER, vocabulary } from '../src/dissectors/common/http/vocabulary.js';
import { ProtobufSchema } from '../src/dissectors/common/protobuf.js';
import { record } from '../src/schema/layout.js';
import { Registry } from '../src/schema/registry.js';

describe('a mistake in an HTTP declaration is refused', () => {
  const service = { name: 'shop', ports: [1], parameters: vocabulary(['{user}', PLAYER]) };
  const withRoute = (path) => new HttpRules([{ services: [{ ...service, routes: [{ path }] }] }]);

  test('a parameter that has no rule', () => {
    expect(withRoute('/u/{user}').router.targetOf('/u/eve', 80).route.path).toBe('/u/{user}');
    expect(() => withRoute('/u/{usr}')).toThrow('{usr}');
  });

  test('a member under a parent that has no rule', () => {
    expect(() => new HttpRules([{ replyMembers: vocabulary(['usres.name', PLAYER]) }])).toThrow('usres.name');
  });

  test('a header that could never match', () => {
    expect(() => new HttpRules([{ headers: vocabulary(['X-Count', NUMBER]) }])).toThrow('X-Count');
  });

  test('one name with two rules, in two families', () => {
    const declarations = [NUMBER, PLAYER].map((rule) => ({ replyMembers: vocabulary(['id', rule]) }));
    expect(() => new HttpRules(declarations)).toThrow('id has two rules');
  });
});

test('a key that the protobuf schema lacks is refused', () => {
  const fieldsWith = (key) => {
    const schema = new ProtobufSchema('message Login { string password = 1; }', { [key]: { privacy: 'secret' } });
    const layouts = () => [record({ body: schema.message('Login') })];
    return new Registry([{ key: 'demo', title: 'Demo', meanings: {}, layouts }]).fieldsOf('demo');
  };
  for (const key of ['password', 'Login.password']) expect(() => fieldsWith(key)).not.toThrow();
  for (const key of ['pasword', 'Logn.password']) expect(() => fieldsWith(key)).toThrow(key);
});
