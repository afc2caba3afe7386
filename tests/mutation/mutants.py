"""Small faults in a module's syntax tree, and how to plant one in the module once it is imported."""

import ast
import copy
import gc
import sys
from collections import Counter
from dataclasses import dataclass
from textwrap import shorten
from types import FunctionType, ModuleType

OPERATORS = {
    ast.Lt: (ast.LtE, ast.Gt),
    ast.LtE: (ast.Lt, ast.GtE),
    ast.Gt: (ast.GtE, ast.Lt),
    ast.GtE: (ast.Gt, ast.LtE),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
    ast.Is: (ast.IsNot,),
    ast.IsNot: (ast.Is,),
    ast.In: (ast.NotIn,),
    ast.NotIn: (ast.In,),
    ast.Add: (ast.Sub,),
    ast.Sub: (ast.Add,),
    ast.Mult: (ast.Div,),
    ast.Div: (ast.Mult,),
    ast.BitAnd: (ast.BitOr,),
    ast.BitOr: (ast.BitAnd,),
}
NAMES = {
    "all": "any",
    "any": "all",
    "min": "max",
    "max": "min",
    "ZERO": "ONE",
    "ONE": "ZERO",
    "MINUS_ONE": "ONE",
}
RELATIONS = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}
# Not entered: types, the sizes of caches, the wording of messages, and what has no place in the text.
SKIPPED_FIELDS = {"annotation", "returns", "decorator_list", "bases", "pattern", "exc", "op"}
QUOTED_WIDTH = 70  # enough to recognise an expression


@dataclass
class Mutant:
    name: str  # its function and its change, so that it stays the same when lines move
    path: list[ast.AST]  # from a top-level statement down to the node that is replaced
    replacement: ast.AST

    @property
    def lines(self):
        """A test can notice the mutant only if it runs one of these. None if they run on import."""
        bodies = [node.body for node in self.path if isinstance(node, ast.FunctionDef)]
        if not bodies or self.path[-1].lineno < bodies[0][0].lineno:
            return None
        node = _context(self.path)
        return range(node.lineno, node.end_lineno + 1)


def mutants_of(source):
    seen = Counter()
    for statement in ast.parse(source).body:
        for path in _paths([statement]):
            for replacement in _replacements(path[-1], path[-2] if path[1:] else None):
                name = f"{_owner(path)}: {_change(path, replacement)}"
                seen[name] += 1
                yield Mutant(name + f" #{seen[name]}" * (seen[name] > 1), path, replacement)


def _paths(path):
    node = path[-1]
    match path:
        case [ast.If() | ast.Expr()] | [*_, ast.JoinedStr() | ast.Subscript(value=ast.Name("Literal"))]:
            return  # imports for the type checker, text, and types
        case [*_, ast.keyword("strict")]:
            return  # of `zip`, which only looks for the caller's own slip
    yield path
    for field, value in ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.AST) and field not in SKIPPED_FIELDS:
                yield from _paths([*path, child])


def _replacements(node, parent):
    match parent:
        case ast.If(test=test, body=[ast.Raise()]) if test is node:
            pass  # dropping the `raise` drops this guard
        case ast.If(test=test) | ast.IfExp(test=test) if test is node:
            yield from (ast.Constant(True), ast.Constant(False))
        case ast.match_case(guard=guard) if guard is node:
            yield ast.Constant(True)
        case ast.comprehension(ifs=conditions) if node in conditions:
            yield ast.Constant(True)
        case ast.BoolOp(op=op):
            yield ast.Constant(isinstance(op, ast.And))
    match node:
        case ast.Raise() | ast.Continue() | ast.Break() | ast.AugAssign() | ast.Expr(value=ast.Call()):
            yield ast.Pass()
        case ast.Expr(value=ast.Yield() | ast.YieldFrom()):
            yield ast.Expr(ast.YieldFrom(ast.Tuple([], ast.Load())))
        case ast.Compare(left, ops, comparators):
            for k, op in enumerate(ops):
                for other in OPERATORS[type(op)]:
                    yield ast.Compare(left, [*ops[:k], other(), *ops[k + 1 :]], comparators)
        case ast.BinOp(left, op, right):
            yield from (ast.BinOp(left, other(), right) for other in OPERATORS.get(type(op), ()))
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.Name(id=name, ctx=ast.Load()) if name in NAMES:
            yield ast.Name(NAMES[name], ast.Load())
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value)):
            yield ast.Constant(0 if value == 1 else value + 1)
        case ast.Constant(value=str(value)) if value in RELATIONS:
            yield ast.Constant(RELATIONS[value])


def _owner(path):
    names = [node.name for node in path if isinstance(node, ast.FunctionDef | ast.ClassDef)]
    return ".".join(names) or ast.unparse(path[0]).split()[0].rstrip(":")


def _context(path):
    """The node itself, or for a mere name or number what stands around it."""
    *outer, node = [each for each in path if hasattr(each, "lineno")]
    if not isinstance(node, ast.Constant | ast.Name):
        return node
    around = next(each for each in reversed(outer) if not isinstance(each, ast.Slice | ast.UnaryOp))
    return node if isinstance(around, ast.Match) else around


def _change(path, replacement):
    def quoted(node):
        return shorten(ast.unparse(node).splitlines()[0], QUOTED_WIDTH, placeholder=" ...")

    node, context = path[-1], _context(path)
    if isinstance(node, ast.stmt):
        return f"drop `{quoted(node)}`"
    return f"`{quoted(node)}` -> `{quoted(replacement)}`" + f" in `{quoted(context)}`" * (context is not node)


def functions_of(module):
    """By name and first line, however they are wrapped or stored."""
    return {
        (each.__code__.co_name, each.__code__.co_firstlineno): each
        for each in gc.get_objects()
        if type(each) is FunctionType and each.__code__.co_filename == module.__file__
    }


def plant(mutant, module: ModuleType, functions):
    """Changes the tree and the module for good, so call it in a process of its own."""
    *outer, node = mutant.path
    replacement = ast.fix_missing_locations(ast.copy_location(copy.copy(mutant.replacement), node))
    for field, value in ast.iter_fields(outer[-1]):
        if value is node:
            setattr(outer[-1], field, replacement)
        elif isinstance(value, list):
            value[:] = [replacement if each is node else each for each in value]
    top = outer[0]
    if definition := next((each for each in outer if isinstance(each, ast.FunctionDef)), None):
        old = functions[definition.name, (definition.decorator_list or [definition])[0].lineno]
        definition.decorator_list = []
        if top is not definition:
            top.bases, top.decorator_list, top.body = [], [], [definition]
        made = _defined(top, module)[top.name]
        new = made if top is definition else vars(made)[definition.name]
        old.__code__, old.__defaults__, old.__kwdefaults__ = (
            new.__code__,
            new.__defaults__,
            new.__kwdefaults__,
        )
    elif isinstance(top, ast.ClassDef):
        old, new = getattr(module, top.name), _defined(top, module)[top.name]
        maker = "__new__" if issubclass(old, tuple) else "__init__"
        getattr(old, maker).__defaults__ = getattr(new, maker).__defaults__
    else:
        for name, new in _defined(top, module).items():
            old = getattr(module, name)
            for importer in [each for key, each in sys.modules.items() if key.startswith("proofcheck")]:
                if vars(importer).get(name) is old:
                    setattr(importer, name, new)


def _defined(statement, module):
    """What a statement defines, when it is run among the module's names."""
    before = dict(vars(module))
    exec(compile(ast.Module([statement], []), module.__file__, "exec"), vars(module))
    made = {name: value for name, value in vars(module).items() if before.get(name) is not value}
    vars(module).update(before)
    return made
