<?xml version="1.0"?>
<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN"
    "https://checkstyle.org/dtds/configuration_1_3.dtd">
<!-- Google's layout. Names of types, methods and fields are left free for the MPI API's sake. -->
<module name="Checker">
  <property name="charset" value="UTF-8"/>
  <module name="FileTabCharacter"/>
  <module name="NewlineAtEndOfFile"/>
  <module name="LineLength">
    <property name="max" value="100"/>
  </module>
  <module name="RegexpSingleline">
    <property name="format" value="\s+$"/>
    <property name="message" value="Trailing white space."/>
  </module>
  <module name="SuppressWarningsFilter"/>
  <module name="TreeWalker">
    <module name="SuppressWarningsHolder"/>

    <module name="AvoidStarImport"/>
    <module name="RedundantImport"/>
    <module name="UnusedImports"/>

    <module name="Indentation">
      <property name="basicOffset" value="2"/>
      <property name="caseIndent" value="2"/>
      <property name="arrayInitIndent" value="2"/>
      <property name="lineWrappingIndentation" value="2"/>
    </module>
    <module name="NeedBraces"/>
    <module name="OneStatementPerLine"/>
    <module name="ModifierOrder"/>
    <module name="ArrayTypeStyle"/>
    <module name="UpperEll"/>
    <module name="GenericWhitespace"/>
    <module name="MethodParamPad"/>
    <module name="ParenPad"/>
    <module name="WhitespaceAfter"/>

    <module name="LocalVariableName"/>
    <module name="OuterTypeFilename"/>

    <!-- In the two APIs, every public call explains each of its parameters. -->
    <module name="MissingJavadocType"/>
    <module name="MissingJavadocMethod"/>
    <module name="JavadocMethod">
      <!-- A public class may inherit its calls from one that is not. -->
      <property name="accessModifiers" value="public, package"/>
      <property name="allowMissingReturnTag" value="true"/>
    </module>
    <module name="NonEmptyAtclauseDescription"/>
    <module name="SuppressionXpathSingleFilter">
      <property name="checks" value="Javadoc|Atclause"/>
      <property name="files" value="^(?!.*java.(open)?mpi.src.main.)"/>
    </module>
    <module name="SuppressionXpathSingleFilter">
      <property name="checks" value="JavadocMethod"/>
      <property name="query"
          value="(//METHOD_DEF | //CTOR_DEF)[not(MODIFIERS/LITERAL_PUBLIC)]//*"/>
    </module>

    <module name="EmptyCatchBlock"/>
    <module name="EmptyStatement"/>
    <module name="EqualsHashCode"/>
    <module name="FallThrough"/>
    <module name="SimplifyBooleanExpression"/>
    <module name="StringLiteralEquality"/>
    <module name="UnusedLocalVariable"/>
  </module>
</module>
