/**
 * The classes that stand between the JVM and a rank's {@code main}. Tests use {@link
 * sysvdev.launch.Ranks}; the rest serves {@code sysvrun}.
 */
package sysvdev.launch;
