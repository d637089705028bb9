<scripts>
<script id="1">
<item slot="1" text="pick an orange ."/>
<item slot="2" text="cut the rind ."/>
<item slot="3" text="pull the peel away ."/>
<item slot="4" text="throw the peel out ."/>
</script>
<script id="2">
<item slot="1" text="cut the rind ."/>
<item slot="2" text="pull the peel away ."/>
<item slot="3" text="throw the peel out ."/>
</script>
<script id="3">
<item slot="1" text="cut the rind ."/>
<item slot="2" text="pull the peel away ."/>
<item slot="3" text="throw the peel out ."/>
</script>
</scripts>
