<?xml version="1.0" encoding="UTF-8"?>
<!-- Made-up sentences in Kicktionary's format, with each kind of fault that the real file has. -->
<LUS>
  <LU_REPORT id="LU_1">
    <LEXICAL-UNIT scenario="Pass" frame="Pass" lang="en">cross</LEXICAL-UNIT>
    <arguments>
      <argument name="PASSER" type="Player"/>
      <argument name="SOURCE" type="On_The_Field_Location"/>
    </arguments>
    <EXAMPLE lang="en"><FE_REF fe-idref="PASSER">Okonjo</FE_REF> <LU_REF>crossed</LU_REF> <FE_REF fe-idref="SOURCE">from the left</FE_REF> .</EXAMPLE>
    <EXAMPLE lang="en"><FE_REF fe-idref="PASSER">Varga</FE_REF> 's <LU_REF>cross</LU_REF> found nobody.</EXAMPLE>
    <EXAMPLE lang="en"><FE_REF fe-idref="PASSER">Moreau</FE_REF> <LU_REF>crossed</LU_REF> and Osei shot .</EXAMPLE>
    <EXAMPLE lang="en">Late on, <FE_REF fe-idref="PASSER">Brezina</FE_REF> <LU_REF>crossed</LU_REF> <FE_REF fe-idref="SOURCE">from the byline</FE_REF> .</EXAMPLE>
    <EXAMPLE lang="en"><FE_REF fe-idref="PASSER">Diallo</FE_REF> <LU_REF>crossed</LU_REF> twice.</EXAMPLE>
    <EXAMPLE lang="en"><FE_REF fe-idref="PASSER">Arno</FE_REF> <LU_REF>crossed</LU_REF> <FE_REF fe-idref="SOURCE">from the right</FE_REF> .</EXAMPLE>
    <EXAMPLE lang="en">Nobody marked this one.</EXAMPLE>
  </LU_REPORT>
  <LU_REPORT id="LU_2">
    <LEXICAL-UNIT scenario="Shot" frame="Shot" lang="en">shoot</LEXICAL-UNIT>
    <arguments>
      <argument name="SHOOTER" type="Player"/>
      <argument name="PART_OF_BODY" type="Part_Of_Body"/>
    </arguments>
    <EXAMPLE lang="en">Moreau crossed and <FE_REF fe-idref="SHOOTER">Osei</FE_REF> <LU_REF>shot</LU_REF> .</EXAMPLE>
    <EXAMPLE lang="en"><FE_REF fe-idref="SHOOTER">Lindqvist</FE_REF> <LU_REF>shot</LU_REF> over.</EXAMPLE>
    <EXAMPLE lang="en"><FE_REF fe-idref="SHOOTER">Varga</FE_REF> tried a <LU_REF><FE_REF fe-idref="PART_OF_BODY">left-foot</FE_REF> shot</LU_REF> .</EXAMPLE>
    <EXAMPLE lang="en">Again <FE_REF fe-idref="SHOOTER">Okonjo</FE_REF> <LU_REF>shot</LU_REF> <FE_REF fe-idref="On_The_Field_Location">wide</FE_REF> .</EXAMPLE>
    <EXAMPLE lang="en"><FE_REF fe-idref="SHOOTER">Cole</FE_REF> <LU_REF>shot</LU_REF> early.</EXAMPLE>
  </LU_REPORT>
  <LU_REPORT id="LU_3">
    <LEXICAL-UNIT scenario="Shot" frame="Intervene" lang="de">abblocken</LEXICAL-UNIT>
    <arguments>
      <argument name="INTERVENING_PLAYER" type="Player"/>
      <argument name="SHOT" type="Moving_Ball"/>
    </arguments>
    <EXAMPLE lang="de"><FE_REF fe-idref="INTERVENING_PLAYER">Kranz</FE_REF> <LU_REF>blockte</LU_REF> <FE_REF fe-idref="SHOT">den Versuch</FE_REF> <LU_REF>ab</LU_REF> .</EXAMPLE>
    <EXAMPLE lang="de">In der 9. Minute <LU_REF>blockte</LU_REF> <FE_REF fe-idref="INTERVENING_PLAYER">Wendt</FE_REF> <FE_REF fe-idref="SHOT">den Heber</FE_REF> <LU_REF>ab</LU_REF> , mehr nicht.</EXAMPLE>
    <EXAMPLE lang="de"><FE_REF fe-idref="INTERVENING_PLAYER">Dahl</FE_REF> <LU_REF>blockte</LU_REF> <FE_REF fe-idref="SHOT">den Ball</FE_REF> <LU_REF>ab</LU_REF> .</EXAMPLE>
  </LU_REPORT>
  <LU_REPORT id="LU_4">
    <LEXICAL-UNIT scenario="Pass" frame="Pass" lang="de">Pass</LEXICAL-UNIT>
    <arguments>
      <argument name="PASSER" type="Player"/>
      <argument name="DIRECTION" type="Direction"/>
    </arguments>
    <EXAMPLE lang="de">Ein Quer<LU_REF>pass</LU_REF> <FE_REF fe-idref="PASSER">von Kranz</FE_REF> kam an.</EXAMPLE>
    <EXAMPLE lang="de">Der Wendt- <LU_REF>Pass</LU_REF> kam nicht an.</EXAMPLE>
  </LU_REPORT>
  <LU_REPORT id="LU_5">
    <LEXICAL-UNIT scenario="Shot" frame="Save" lang="fr">arrêt</LEXICAL-UNIT>
    <arguments>
      <argument name="GOALKEEPER" type="Player"/>
    </arguments>
    <EXAMPLE lang="fr">On a salué l' <LU_REF>arrêt</LU_REF> <FE_REF fe-idref="GOALKEEPER">de Perrot</FE_REF> .</EXAMPLE>
    <EXAMPLE lang="fr">Quel <LU_REF>arrêt</LU_REF> <FE_REF fe-idref="GOALKEEPER">de Eze</FE_REF> .</EXAMPLE>
  </LU_REPORT>
  <LU_REPORT id="LU_6">
    <LEXICAL-UNIT scenario="Pass" frame="" lang="en">nothing</LEXICAL-UNIT>
    <arguments>
      <argument name="PASSER" type="Player"/>
    </arguments>
    <EXAMPLE lang="en">This <LU_REF>entry</LU_REF> has no frame.</EXAMPLE>
  </LU_REPORT>
</LUS>
