package sysvdev.engine;

/** The build fills this in from Cargo.toml. */
final class Version {
  static final String NUMBER = "${version}";

  private Version() {}
}
