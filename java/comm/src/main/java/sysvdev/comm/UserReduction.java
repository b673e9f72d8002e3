package sysvdev.comm;

import sysvdev.engine.Collective;
import sysvdev.engine.Operands;
import sysvdev.engine.Region;
import sysvdev.engine.Team;

/** Reductions of primitives by a user-defined operation, which gets them in pieces. */
final class UserReduction extends Operands {
  /** A communicator keeps arrays of up to this length for its next reduction. */
  private static final int KEPT_ELEMENTS = 1 << 16;

  /** Set only during a reduction, so that a kept one holds on to nothing of the program's. */
  private AbstractOp op;

  private AbstractDatatype type;

  private UserReduction(AbstractDatatype type, int items) {
    super(type.layout, items, type.map.leastOffset(items), length(type, items));
  }

  /** A function on bytes may read and write whole extents. */
  private static int length(AbstractDatatype type, int items) {
    return type.layout.isUntyped()
        ? Math.addExact(type.map.leastOffset(items), type.map.paddedReach(items))
        : type.map.span(items);
  }

  /** Makes one that serves a single call. */
  static UserReduction of(AbstractOp op, int count, AbstractDatatype type) {
    UserReduction reduction = new UserReduction(type, itemsFor(count, type.layout));
    reduction.op = op;
    reduction.type = type;
    return reduction;
  }

  /** The block that this rank folds has {@code count} items. Returns the ticket. */
  static long run(
      Communicator on, int mode, Collective call, int root, AbstractOp op,
      Region send, Region receive, int count, AbstractDatatype type) {
    Team team = on.everyone().team;
    if ((mode & Team.NON_BLOCKING) != 0) {
      return team.reduce(mode, call, root, of(op, count, type), send, receive);
    }
    int items = itemsFor(count, type.layout);
    UserReduction reduction = on.lastReduction;
    if (reduction == null || !reduction.areFor(type.layout, items)) {
      reduction = new UserReduction(type, items);
      on.lastReduction = length(type, items) <= KEPT_ELEMENTS ? reduction : null;
    }
    reduction.op = op;
    reduction.type = type;
    try {
      return team.reduce(mode, call, root, reduction, send, receive);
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
