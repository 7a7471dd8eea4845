export function evaluate(expression) {
  const tokens = expression.match(/\d+(?:\.\d+)?|\S/g) ?? [];
  const take = (...wanted) => (wanted.includes(tokens[0]) ? tokens.shift() : undefined);

  function atom() {
    if (/^\d/.test(tokens[0] ?? '')) return Number(tokens.shift());
    if (!take('(')) throw new SyntaxError('expected a number');
    const value = sum();
    if (!take(')')) throw new SyntaxError('expected )');
    return value;
  }

  function factor() {
    if (take('-')) return -factor();
    const base = atom();
    return take('^') ? base ** factor() : base;
  }

  function product() {
    let value = factor();
    for (let op = take('*', '/'); op; op = take('*', '/')) {
      const right = factor();
      if (op === '/' && right === 0) throw new RangeError('division by zero');
      value = op === '*' ? value * right : value / right;
    }
    return value;
  }

  function sum() {
    let value = product();
    for (let op = take('+', '-'); op; op = take('+', '-')) value += op === '+' ? product() : -product();
    return value;
  }

  const result = sum();
  if (tokens.length > 0) throw new SyntaxError(`unexpected ${tokens[0]}`);
  return result;
}
