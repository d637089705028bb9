<scripts>
<script id="1">
<item slot="1" text="open the bottle ."/>
<item slot="2" text="dip the wand ."/>
<item slot="3" text="blow gently ."/>
</script>
</scripts>
