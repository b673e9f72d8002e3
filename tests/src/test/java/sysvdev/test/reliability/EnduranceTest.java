package sysvdev.test.reliability;

/** The short sizes, for {@code make test}. */
class EnduranceTest extends Endurance {
  @Override
  int scale(int brief, int full) {
    return brief;
  }
}
