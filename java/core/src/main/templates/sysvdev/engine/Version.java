package sysvdev.engine;

/** The build fills this in from Cargo.toml and from what build.rs reports. */
final class Version {
  static final String NUMBER = "${version}";
  /** The hash of the {@link Protocol} and of the native methods' signatures. */
  static final String PROTOCOL = "${protocol}";

  private Version() {}
}
