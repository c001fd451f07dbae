// irlens mcp, through the protocol's official client. McpTest.cpp runs this.
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { after, test } from 'node:test';

const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'irlens-mcp-')));
const root = path.join(home, 'root');
fs.cpSync(new URL('../../docs/examples', import.meta.url), root, { recursive: true });
const write = (name, text) => fs.writeFileSync(path.resolve(root, name), text);
const run = (program, ...args) => execFileSync(program, args, { cwd: root, encoding: 'utf8' });
const unoptimised = ['-g', '-O1', '-Xclang', '-disable-llvm-passes', '-S', '-emit-llvm'];
run(process.env.IRLENS_CLANG, ...unoptimised, 'sum.c');

const clients = [];
async function connect(options = {}, args = []) {
  const client = new Client({ name: 'test', version: '1' }, options);
  clients.push(client);
  await client.connect(
    new StdioClientTransport({
      command: process.env.IRLENS,
      args: ['mcp', '--python', 'none', ...args],
      cwd: root,
      env: process.env,
    }),
  );
  return client;
}
const shared = await connect();
after(async () => {
  await Promise.all(clients.map((client) => client.close()));
  fs.rmSync(home, { recursive: true });
});

async function textOf(name, args, isError, client) {
  const result = await client.callTool({ name, arguments: args });
  const { text } = result.content[0];
  assert.equal(result.isError, isError, text);
  const message = JSON.stringify({ jsonrpc: '2.0', id: 100000, result });
  assert.ok(Buffer.byteLength(message) < (args.maxBytes ?? 2000), text);
  return text;
}
const ask = (name, args, client = shared) => textOf(name, args, false, client);
const refusal = (name, args, client = shared) => textOf(name, args, true, client);

const deadOps = (count, name = 'v') =>
  'func.func @f(%x: i8) {\n' +
  Array.from({ length: count }, (_, i) => `  %${name}${i} = arith.addi %x, %x : i8\n`).join('') +
  '  return\n}\n';

test('both eras of the protocol list the tools and call them', async () => {
  const modern = await connect({ versionNegotiation: { mode: 'auto' } });
  assert.equal(modern.getProtocolEra(), 'modern');
  assert.equal(shared.getProtocolEra(), 'legacy');
  const manual = fs.readFileSync(new URL('../../docs/agents.md', import.meta.url), 'utf8');
  for (const client of [shared, modern]) {
    const { tools } = await client.listTools();
    assert.equal(tools.length, 8);
    for (const { name, inputSchema, annotations } of tools) {
      assert.ok(annotations.readOnlyHint);
      assert.ok(manual.includes(`| \`${name}\` |`), name);
      for (const [argument, { description }] of Object.entries(inputSchema.properties)) {
        assert.ok(description, `${name}.${argument}`);
        assert.ok(manual.includes(`\`${argument}\``), `${name}.${argument}`);
      }
    }
    const { required, properties } = tools.find((tool) => tool.name === 'check').inputSchema;
    assert.deepEqual(required, ['path']);
    assert.deepEqual(properties.atLeast.enum, ['detail', 'remark', 'warning']);
    assert.equal(properties.inliner.properties.threshold.type, 'integer');
    assert.match(await ask('check', { path: 'tour.mlir' }, client), /^0 errors/);
  }
});

test('the pages of check hold what the command line finds, each once', async () => {
  const report = JSON.parse(run(process.env.IRLENS, 'check', '--format', 'json', 'tour.mlir'));
  const expected = report.files[0].findings.map((finding) => finding.range.start.line + 1);
  const lines = [];
  let pages = 0;
  for (let offset = 0; !Number.isNaN(offset); ++pages) {
    const text = await ask('check', { path: 'tour.mlir', atLeast: 'detail', offset });
    lines.push(...[...text.matchAll(/^line (\d+)/gm)].map((match) => Number(match[1])));
    offset = Number(text.match(/with offset (\d+)\.$/)?.[1]);
  }
  assert.ok(pages > 1);
  assert.deepEqual(lines.sort(), expected.sort());
});

test('three calls tell why a call is kept', async () => {
  const file = { path: 'tour.mlir' };
  assert.match(await ask('check', file), /inlining\.kept/);
  const kept = await ask('inline_history', { ...file, outcome: 'kept', callee: 'clamp' });
  const [, line] = kept.match(/^line (\d+): @main -> @clamp: kept \(multiBlock\)/m);
  assert.match(await ask('explain', { ...file, line: Number(line) }), /has several blocks/);
  const strict = { ...file, function: 'main', inliner: { threshold: 0 } };
  assert.doesNotMatch(await ask('inline_history', strict), /inlined in round/);
});

test('a source line leads to its verdict, and back', async () => {
  const there = await ask('explain', { path: 'sum.c', line: 9 });
  assert.match(there, /@square is inlined/);
  const line = Number(there.match(/^line (\d+)/m)[1]);
  assert.match(await ask('explain', { path: 'sum.ll', line }), /from sum\.c:9: acc \+= square/);
  assert.match(
    await ask('check', { path: 'sum.ll', source: true }),
    /\(sum\.c:6\) in @sum: .*'acc'/,
  );
});

test('a line of LLVM IR can be its own', async () => {
  const lines = fs.readFileSync(path.join(root, 'sum.ll'), 'utf8').split('\n');
  const line = lines.findIndex((text) => text.includes('call i32 @square')) + 1;
  assert.match(await ask('explain', { path: 'sum.ll', line, ownLine: true }), /@square is inlined/);
  assert.match(await ask('explain', { path: 'sum.ll', line: 60 }), /ownLine/);
});

test('paths start at the first root, wherever the server was started', async () => {
  fs.mkdirSync(path.join(root, 'project/src'), { recursive: true });
  write('project/src/k.c', 'int first;\n');
  write('project/out.mlir', deadOps(1).replace(': i8\n', ': i8 loc("src/k.c":1:1)\n'));
  const client = await connect({}, ['--root', 'project']);
  assert.match(await ask('explain', { path: 'src/k.c', line: 1 }, client), /^src\/k\.c:1: int/);
});

test('no page follows one of an older text', async () => {
  write('paged.mlir', deadOps(60));
  assert.match(await ask('check', { path: 'paged.mlir', code: 'cse' }), /%v0 .*with offset/s);
  write('paged.mlir', deadOps(61));
  assert.match(await refusal('check', { path: 'paged.mlir', offset: 5 }), /has changed/);
  await ask('check', { path: 'paged.mlir' });
  await ask('check', { path: 'paged.mlir', offset: 5 });
});

test('the other tools answer', async () => {
  assert.match(await ask('call_graph', { path: 'tour.mlir' }), /^Recursive: /m);
  assert.match(await ask('call_graph', { path: 'sum.ll', function: 'square' }), /@sum .* calls it/);
  assert.match(await ask('memory', { path: 'sum.ll', function: 'sum' }), /@sum: peak \d+ bytes/);
  write('two.mlir', deadOps(2));
  write('none.mlir', deadOps(0));
  assert.match(await ask('diff', { before: 'two.mlir', after: 'none.mlir' }), /^2 changes/);
  assert.match(await ask('diff', { before: 'sum.ll', after: 'sum.ll' }), /^0 changes/);
  const cse = { path: 'two.mlir', pipeline: 'cse' };
  assert.match(await ask('pipeline', cse), /changed: -2 arith\.addi/);
  assert.match(await ask('pipeline', { ...cse, step: 1 }), /^cse made 2 changes/);
  assert.match(await ask('pipeline', { ...cse, trace: 2 }), /cse: removed/);
  assert.match(await ask('pipeline', { ...cse, target: 'llvm' }), /did not finish/);
  assert.match(await ask('log', { path: 'scale.log' }), /^\d+ steps/);
  assert.match(await ask('log', { path: 'scale.log', step: 2 }), /^Step 2/);
});

test('a name that overloads share is answered for each, or they are offered', async () => {
  const overload = (symbol) => `// A comment.\nfunc.func @${symbol}() {\n  return\n}\n`;
  write('overloads.mlir', overload('_ZN3geo4areaEi') + overload('_ZN3geo4areaEd'));
  const area = { path: 'overloads.mlir', function: 'area' };
  assert.match(await ask('check', area), /2 of 2 functions/);
  assert.match(await ask('call_graph', area), /@_ZN3geo4areaEd is geo::area\(double\)/);
  assert.match(
    await ask('call_graph', { ...area, function: '@_ZN3geo4areaEd' }),
    /0 known callers/,
  );
});

test('every page says what was not analysed, and stays short whatever the names', async () => {
  write('partly.mlir', deadOps(60) + `func.func @"${'\\"é'.repeat(900)}"() {\n  acme.op\n}\n`);
  for (const offset of [0, 30])
    assert.match(await ask('check', { path: 'partly.mlir', offset }), /Not analysed: 1 unknownD/);
  for (const tool of ['call_graph', 'inline_history', 'memory'])
    assert.match(await ask(tool, { path: 'partly.mlir', maxBytes: 1000 }), /Not analysed/);
  assert.doesNotMatch(await ask('check', { path: 'partly.mlir', maxBytes: 1e5 }), /Left out/);
  await ask('diff', { before: 'partly.mlir', after: 'tour.mlir' });
});

test('a file is read again when it changes, however soon', async () => {
  for (const name of ['a', 'b', 'c']) {
    write('changing.mlir', deadOps(1, name));
    assert.match(await ask('check', { path: 'changing.mlir' }), new RegExp(`%${name}0 is never`));
  }
  fs.rmSync(path.join(root, 'changing.mlir'));
  assert.match(await refusal('check', { path: 'changing.mlir' }), /No such file/);
});

test('a mistake is a result that names its cause', async () => {
  const file = { path: 'tour.mlir' };
  write('image.png', '\0\0');
  for (const [name, args, cause] of [
    ['check', {}, /path is missing/],
    ['check', { ...file, funtion: 'main' }, /'funtion' is none of: .*function/],
    ['check', { ...file, inliner: { treshold: 1 } }, /'treshold'/],
    ['check', { ...file, function: 'mai' }, /similar names: main/],
    ['check', { ...file, kinds: ['x'] }, /inlining/],
    ['check', { ...file, offset: 9999 }, /past the last entry/],
    ['check', { path: 'sum.c' }, /does not look like MLIR/],
    ['diff', { before: 'sum.c', after: 'tour.mlir' }, /does not look like MLIR/],
    ['log', { path: 'scale.log', file: 'a.mlir' }, /goes with blame/],
    ['check', { path: 'image.png' }, /binary/],
    ['call_graph', { ...file, function: 'main', depth: 0 }, /at least 1/],
    ['explain', { path: 'sum.c', line: 4 }, /Some come from line 3/],
    ['pipeline', { ...file, pipeline: 'no-such-pass' }, /no-such-pass/],
  ])
    assert.match(await refusal(name, args), cause);
});

test('nothing outside the roots is read, and nothing is written', async () => {
  const outside = path.join(home, 'outside');
  fs.mkdirSync(outside);
  write('../outside/a.mlir', deadOps(1, 'hidden'));
  write('../outside/a.c', 'int hidden;\n');
  fs.symlinkSync(outside, path.join(root, 'link'));
  write('located.mlir', deadOps(1).replace(': i8\n', ': i8 loc("link/a.c":1:1)\n'));
  const listing = () => fs.readdirSync(home, { recursive: true }).sort();
  const before = listing();
  for (const file of [`${outside}/a.mlir`, '../outside/a.mlir', 'link/a.mlir', 'link/gone.mlir'])
    for (const [name, args] of [
      ['check', { path: file }],
      ['log', { path: file }],
      ['explain', { path: 'sum.c', line: 1, ir: file }],
      ['diff', { before: 'tour.mlir', after: file }],
    ])
      assert.match(await refusal(name, args), /outside every --root/);
  assert.match(await refusal('log', { path: 'link' }), /outside every --root/);
  assert.match(await refusal('explain', { path: 'link/a.c', line: 1, ir: 'sum.ll' }), /No op/);
  assert.doesNotMatch(await ask('explain', { path: 'located.mlir', line: 2 }), /hidden/);
  const pipeline = `snapshot-op-locations{filename=${root}/written.mlir}`;
  assert.match(await ask('pipeline', { path: 'tour.mlir', pipeline }), /1 failed/);
  assert.deepEqual(listing(), before);

  const wider = await connect({}, ['--root', '.', '--root', outside]);
  assert.match(await ask('explain', { path: 'located.mlir', line: 2 }, wider), /int hidden/);
});
