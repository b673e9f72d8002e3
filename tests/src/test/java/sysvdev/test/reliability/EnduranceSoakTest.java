package sysvdev.test.reliability;

import org.junit.jupiter.api.Tag;

/** The full sizes, for {@code make soak}. They need about 8 GiB of memory. */
@Tag("soak")
class EnduranceSoakTest extends Endurance {
  @Override
  int scale(int brief, int full) {
    return full;
  }
}
