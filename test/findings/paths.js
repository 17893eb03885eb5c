// A list stands for several views of one session.
const sides = (name) => [`cases/sides/${name}-host`, `cases/sides/${name}-guest`];

export default {
  'path.blocked': {
    raises: sides('one-way-blocked'),
    as: ['error', 'proved', 'Bob', 'Alice'],
    says: /All 226 UDP datagrams from Bob to Alice were lost/,
    nearMiss: sides('lossy'),
  },
  'path.loss': {
    raises: sides('lossy'),
    as: ['warning', 'proved', 'Bob', 'Alice'],
    says: /18 of 207 UDP datagrams from Bob to Alice were lost/,
    nearMiss: sides('nat'),
  },
};
