package sysvdev.comm;

import sysvdev.engine.Collective;
import sysvdev.engine.Operands;
import sysvdev.engine.Region;

/** Reductions of primitives by a user-defined operation, which gets them in pieces. */
final class UserReduction extends Operands {
  /** A communicator keeps arrays of up to this length for its next reduction. */
  private static final int KEPT_ELEMENTS = 1 << 16;

  /** Set only during a reduction, so that a kept one holds on to nothing of the program's. */
  private AbstractOp op;

  private AbstractDatatype type;

  private UserReduction(AbstractDatatype type, int items) {
    super(type.layout, items, type.map.leastOffset(items), type.map.span(items));
  }

  /** The block that this rank folds has {@code count} items. */
  static void run(
      Communicator on, Collective call, int root, AbstractOp op,
      Region send, Region receive, int count, AbstractDatatype type) {
    int items = itemsFor(count, type.layout);
    UserReduction reduction = on.lastReduction;
    if (reduction == null || !reduction.areFor(type.layout, items)) {
      reduction = new UserReduction(type, items);
      on.lastReduction = type.map.span(items) <= KEPT_ELEMENTS ? reduction : null;
    }
    reduction.op = op;
    reduction.type = type;
    try {
      on.team.reduce(call, root, reduction, send, receive);
    } finally {
      reduction.op = null;
      reduction.type = null;
    }
  }

  @Override
  protected void combine(int count) {
    op.applyFunction(earlier, offset, later, offset, count, type);
  }
}
